"""Parquet files. Nested fields get dotted names."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from . import limits
from .table import Table, from_frame
from .unpacking import Source, damaged


def read(file: Source) -> list[Table]:
    try:
        parquet = pq.ParquetFile(pa.BufferReader(file.content))
        limits.ROWS.check(parquet.metadata.num_rows, file.name)
        limits.COLUMNS.check(parquet.metadata.num_columns, file.name)
        groups = map(parquet.metadata.row_group, range(parquet.metadata.num_row_groups))
        limits.UNPACKED_BYTES.check(sum(g.total_byte_size for g in groups), file.name)
        batches, size = [], 0
        for batch in parquet.iter_batches(batch_size=256):  # repeated values unpack unannounced
            size += batch.nbytes
            limits.UNPACKED_BYTES.check(size, file.name)
            batches.append(batch)
    except (pa.ArrowException, OSError) as error:
        raise damaged(file.name) from error
    arrow = pa.Table.from_batches(batches, parquet.schema_arrow)
    while any(pa.types.is_struct(column.type) for column in arrow.schema):
        arrow = arrow.flatten()
    kept = [i for i, name in enumerate(arrow.column_names) if not name.startswith("__index")]
    frame = arrow.select(kept).to_pandas(ignore_metadata=True, integer_object_nulls=True)
    return [replace(from_frame(frame, file.name), positions=kept)]
