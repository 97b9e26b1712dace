"""An encoder that cannot serve is refused, as a prior and as a classifier's leaf embeddings."""

import json

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from drcove import DRCoVe, InputError, RelationClassifier
from drcove.compose import leaf_embeddings
from drcove.compose.training import repeatable
from drcove.core.encoders import encode_mean, low_precision, open_encoder

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "fever", "rash", "causes"]
SIZES = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
EXAMPLES = [("<e1>a</e1> causes <e2>rash</e2>", "x"), ("<e1>a</e1> <e2>fever</e2>", "y")]


def bert(kind=transformers.BertModel, vocab_size=400):
    return kind(transformers.BertConfig(vocab_size=vocab_size, max_position_embeddings=16, **SIZES))


@pytest.fixture
def folder(tmp_path):
    transformers.BertTokenizer({piece: n for n, piece in enumerate(PIECES)}).save_pretrained(
        tmp_path
    )
    bert().save_pretrained(tmp_path)
    return tmp_path


def no_tokenizer(folder):
    for file in [*folder.glob("*token*"), *folder.glob("vocab*")]:
        file.unlink()


def weights(change):
    def spoil(folder):
        file = folder / "model.safetensors"
        changed = dict(change(name, theta.clone()) for name, theta in load_file(file).items())
        save_file(changed, file, {"format": "pt"})

    return spoil


def no_padding(folder):
    file = folder / "tokenizer_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"pad_token": None}))


def t5(folder):
    config = transformers.T5Config(vocab_size=400, d_model=4, d_kv=2, d_ff=4, num_layers=1)
    transformers.T5Model(config).save_pretrained(folder)


FAULTS = {
    "has no tokenizer": no_tokenizer,
    "weights did not load": weights(lambda name, theta: (f"backbone.{name}", theta)),
    "not finite": weights(lambda name, theta: (name, theta * torch.nan)),
    "no padding token": no_padding,
    "has a decoder": t5,
    "more pieces than it knows": lambda folder: bert(vocab_size=6).save_pretrained(folder),
    "Could not open": lambda folder: (folder / "model.safetensors").write_bytes(b"cut"),
}


def classifier(encoder):
    return RelationClassifier("paper", parser="en_core_web_sm", n=4, epochs=1, encoder=encoder)


@pytest.mark.parametrize("message", FAULTS)
def test_both_uses_refuse(message, folder):
    FAULTS[message](folder)
    with pytest.raises(InputError, match=message):
        classifier(folder).fit(EXAMPLES)
    with pytest.raises(InputError, match=message):
        DRCoVe(dim=2, min_count=1, prior=folder).fit(["Dengue causes fever and rash."] * 3)


def test_only_a_classifier_needs_offsets(folder):
    no_tokenizer(folder)
    transformers.ByT5Tokenizer().save_pretrained(folder)
    assert encode_mean(*open_encoder(folder), ["fever"]).shape == (1, 4)
    with pytest.raises(InputError, match="fast tokenizer"):
        classifier(folder).fit(EXAMPLES)


def test_a_masked_language_model_with_few_positions_serves(folder):
    bert(transformers.BertForMaskedLM).save_pretrained(folder)  # it has a head, and no pooler
    long = "<e1>a</e1> " + "fever " * 40 + "<e2>rash</e2>"
    assert encode_mean(*open_encoder(folder), [long]).shape == (1, 4)
    assert classifier(folder).fit(EXAMPLES).predict_proba([long]).sum() == pytest.approx(1)


@pytest.mark.parametrize("path", ["./absent", "models/absent", "a/b/c"])
def test_a_mistyped_path_is_not_a_name(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(InputError, match="is not a folder"):
        open_encoder(path)


def test_a_torch_that_cannot_name_the_processor_keeps_float32(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    with low_precision():
        assert (torch.ones(1, 3) @ torch.ones(3, 1)).dtype == torch.float32


def test_a_long_batch_gives_the_gradients_of_a_short_one(folder, monkeypatch):
    encoder = leaf_embeddings.ContextualEmbeddings(folder).train()
    wanted = [(("a", "fever", "causes", "rash") * n, [0, 4 * n - 1]) for n in range(1, 7)]
    gradients = []
    for kept in (10**6, 0, 70):  # all rows are kept, none, or only the first four
        monkeypatch.setattr(leaf_embeddings, "_KEPT", kept)
        with repeatable(0):
            loss = encoder(wanted)[:, 0].sum()
        tuned = [theta for theta in encoder.model.encoder.parameters() if theta.requires_grad]
        gradients.append(torch.cat([g.flatten() for g in torch.autograd.grad(loss, tuned)]))
    assert gradients[0].any()
    assert all(torch.allclose(gradients[0], other, atol=1e-5) for other in gradients[1:])


@pytest.mark.parametrize("family", ["Bert", "Roberta", "DistilBert", "ModernBert", "MPNet"])
def test_only_the_upper_layers_of_any_family_learn(family, folder):
    sizes = SIZES | {"num_hidden_layers": 3, "vocab_size": 400, "pad_token_id": 0}
    config = getattr(transformers, f"{family}Config")(**sizes)
    getattr(transformers, f"{family}Model")(config).save_pretrained(folder)
    before = open_encoder(folder)[1].state_dict()
    fitted = classifier(folder).set_params(frozen=0.33).fit(EXAMPLES)
    after = fitted.trained_.vectors.model.state_dict()
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert {part for name in changed for part in name.split(".") if part.isdigit()} == {"1", "2"}
    assert not any("embeddings" in name for name in changed)
