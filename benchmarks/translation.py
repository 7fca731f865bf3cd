"""Model-translated reviews, as the public sets are all in English."""

from functools import cache, partial

import numpy as np
import pandas as pd
from transformers import AutoModelForSeq2SeqLM

from core.model.checkpoint import find_checkpoint
from core.model.loading import load
from core.progress import Progress, unwatched
from core.workspace.cache import Cache
from core.workspace.files import Arrays
from core.workspace.home import cache_folder

# t5-small is quicker, but answers most reviews with a stock sentence about a hotel.
_TRANSLATOR = "google/flan-t5-base"
_TEXTS_AT_ONCE = 50


def translated(texts: pd.Series, language: str) -> pd.Series:
    if language == "English":
        return texts
    checkpoint = find_checkpoint(_TRANSLATOR)
    loaded = cache(partial(load, checkpoint, AutoModelForSeq2SeqLM))

    def translate(piece: list[str], progress: Progress) -> Arrays:
        model, tokenizer = loaded()
        asked = [f"translate English to {language}: {text}" for text in piece]
        inputs = tokenizer(asked, padding=True, return_tensors="pt").to(model.device)
        longest = int(1.5 * inputs["input_ids"].shape[1])
        output = model.generate(**inputs, max_new_tokens=longest, do_sample=False, use_cache=True)
        return {"texts": np.array(tokenizer.batch_decode(output, skip_special_tokens=True))}

    by_length = texts.sort_values(key=lambda texts: texts.str.len(), kind="stable")
    found = Cache(cache_folder()).by_text(
        "translation-1",
        (checkpoint.revision, language),
        by_length,
        translate,
        _TEXTS_AT_ONCE,
        unwatched,
    )
    return pd.Series(found["texts"], by_length.index)[texts.index]
