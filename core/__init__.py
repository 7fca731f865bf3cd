"""Everything that computes. Nothing here imports Streamlit."""

import os

# Threads that spin while they wait for each other take the core from the one that they wait for,
# whenever another program runs too. GNU OpenMP may still spin briefly, which keeps an idle
# machine's speed. The libraries read these settings once, as they are loaded.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
