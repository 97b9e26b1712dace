"""The size of the process while an encoder is fine-tuned: `python -m benchmarks.memory`.

The encoder is a small random BERT. For torch's own cache sizes, set the environment variables
ONEDNN_PRIMITIVE_CACHE_CAPACITY and LRU_CACHE_CAPACITY to 1024.
"""

import random
import tempfile

import psutil
import torch
import transformers

from drcove.compose.leaf_embeddings import ContextualEmbeddings
from drcove.compose.training import Schedule, repeatable, train


def main() -> None:
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "fever", "rash"]
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=8,
        num_hidden_layers=2,
        num_attention_heads=1,
        intermediate_size=2048,
    )
    with tempfile.TemporaryDirectory() as folder:
        transformers.BertTokenizer({p: n for n, p in enumerate(pieces)}).save_pretrained(folder)
        transformers.BertModel(config).save_pretrained(folder)
        encoder = ContextualEmbeddings(folder)
    rng = random.Random(0)
    sentences = [(("fever",) * rng.randint(5, 120), [0]) for _ in range(320)]
    schedule = Schedule(epochs=8, batch_size=16, learning_rate=1e-3, decay=0, word_decay=0)
    model = torch.nn.ModuleDict({"encoder": encoder})
    with repeatable(0):
        print(f"At the start: {psutil.Process().memory_info().rss >> 20} MB")
        for n, _ in enumerate(train(model, lambda some: encoder(some)[:, 0], sentences, schedule)):
            print(f"Epoch {n + 1}: {psutil.Process().memory_info().rss >> 20} MB", flush=True)


if __name__ == "__main__":
    main()
