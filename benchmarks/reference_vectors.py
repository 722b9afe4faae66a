"""Write tests/real_model/reference.jsonl: what sentence-transformers makes of some awkward texts.

Run it in an environment that has sentence-transformers, with this checkout on PYTHONPATH.
"""

import json
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer

from lore_hooks.semantic.model import MODELS

TARGET = Path(__file__).resolve().parent.parent / "tests/real_model/reference.jsonl"
MAX_TOKENS = 128
TEXTS = [
    "Retry once on 401, then sign out (src/auth/token.py)",
    "Die Größenbeschränkung gilt\tfür  jede\nDatenbankmigration",
    "Резервная копия базы. 데이터베이스 백업. データベースのバックアップ。نسخة البيانات",
    "ｆｕｌｌ ｗｉｄｔｈ, cafe\u0301, zero\u200bwidth, 🚀 and unknown 𐎀𐎁 letters",
    "A text that is longer than the model is given. " * 20 + "The end.",
]


def main() -> None:
    lines = []
    for published in MODELS:
        options = {"revision": published.revision, "model_kwargs": {"dtype": torch.float32}}
        model = SentenceTransformer(published.name, **options)
        model.max_seq_length = MAX_TOKENS
        for text in TEXTS:
            vector = model.encode(text, normalize_embeddings=True).tolist()
            row = {"model": published.name, "text": text, "vector": [round(x, 4) for x in vector]}
            lines.append(json.dumps(row, separators=(",", ":")) + "\n")
    TARGET.write_text("".join(lines))


if __name__ == "__main__":
    main()
