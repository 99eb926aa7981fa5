"""Writes reference.json: what the models' reference implementation computes for a few texts.

Run it with a Python that has sentence-transformers and PyTorch. It downloads both models.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import sentence_transformers
import torch
import transformers

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DECIMALS = 5

QUESTION = "Where does it decide whether to try a failed upload again?"
CODE = (
    "def should_retry(upload, maxAttempts=3):\n    return upload.failed and upload.attempts < maxAttempts\n"
)
ACCENTS = "Crème brûlée at the naïve Café Zürich, 東京で検索, 한국어 🙂"
# No two sentences are alike, so cutting at any other length than 256 tokens gives another vector.
LONG = " ".join(f"Step {step} moves {step * 7} crates to shelf {step % 9}." for step in range(80))

TEXTS = [QUESTION, CODE, ACCENTS, "", LONG]
PAIRS = [
    (QUESTION, CODE),
    (QUESTION, "A failed upload is tried again up to three times. The scheduler decides when."),
    (QUESTION, ACCENTS),
]


def rows(entries: Sequence[Mapping[str, object]]) -> str:
    """Returns a JSON array with one entry on each line."""
    lines = ",\n".join(f"    {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
    return f"[\n{lines}\n  ]"


def main() -> None:
    embedder = sentence_transformers.SentenceTransformer(EMBEDDER, device="cpu")
    vectors = embedder.encode(TEXTS, normalize_embeddings=True).tolist()
    embeddings = [
        {"text": text, "vector": [round(value, DECIMALS) for value in vector]}
        for text, vector in zip(TEXTS, vectors, strict=True)
    ]

    reranker = sentence_transformers.CrossEncoder(RERANKER, device="cpu")
    logits = reranker.predict(PAIRS, activation_fn=torch.nn.Identity()).tolist()
    scores = [
        {"query": query, "text": text, "score": round(logit, DECIMALS)}
        for (query, text), logit in zip(PAIRS, logits, strict=True)
    ]

    libraries = (sentence_transformers, transformers, torch)
    implementation = ", ".join(f"{library.__name__} {library.__version__}" for library in libraries)
    Path(__file__).with_suffix(".json").write_text(
        f'{{\n  "implementation": {json.dumps(implementation)},\n'
        f'  "embeddings": {rows(embeddings)},\n  "scores": {rows(scores)}\n}}\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
