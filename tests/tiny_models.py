"""Real transformers, small enough to build on the spot, for tests of everything but their wisdom.

They are fitted to the sample, so they read its words mostly right, and a few plain ones besides.
The same sample gives the same weights.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers
from sklearn.linear_model import Ridge
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from starlint.core.models.prompt import STARS

SAMPLE = Path(__file__).parent.parent / "sample_data"
DEPTH, WIDTH = 4, 32
PRAISE = "good great lovely love excellent wonderful perfect best nice well works fine"
BLAME = "bad awful terrible junk useless broke broken worst poor horrible hate stopped"
SPECIAL = {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}


def build(folder):
    """Saves the models `encoder`, `classifier`, `judge` and `chat` as folders in `folder`."""
    transformers.logging.disable_progress_bar()
    texts, sides = _examples()
    tokenizer = _tokenizer(texts)
    batch = tokenizer(texts, padding=True, truncation=True, max_length=40, return_tensors="pt")
    tones = _tones(batch["input_ids"], sides, len(tokenizer))
    with torch.random.fork_rng():
        torch.manual_seed(0)
        classifier, judge = _classifier(tones), _judge(tones, tokenizer)
        chat = _chat(len(tokenizer))
    for name, model in (("encoder", classifier.bert), ("classifier", classifier), ("judge", judge)):
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    chat.save_pretrained(folder / "chat")
    tokenizer.chat_template = "{{ messages[0]['content'] }} [SEP]"
    tokenizer.save_pretrained(folder / "chat")


def _examples():
    """Texts with -1 or 1: the sample less its known mismatches, and the plain words."""
    sample = pd.read_csv(SAMPLE / "reviews.csv", keep_default_na=False)
    wrong = sample["review_id"].isin(pd.read_csv(SAMPLE / "key.csv")["review_id"])
    sample = sample[~wrong & (sample["rating"] != 3)]
    plain = dict.fromkeys(PRAISE.split(), 1) | dict.fromkeys(BLAME.split(), -1)
    texts = [*(sample["title"] + " " + sample["text"]), *plain]
    return texts, np.array([*np.sign(sample["rating"] - 3), *plain.values()])


def _tokenizer(texts):
    """WordPiece over the texts' words, which spells any other word letter by letter."""
    normalizer, splitter = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    corpus = " ".join([*texts, STARS.about(""), "positive negative 2 3 4"])
    words = {word for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(corpus))}
    letters = set("".join(words))
    pieces = [*SPECIAL.values(), *sorted(words | letters | {f"##{each}" for each in letters})]
    numbers = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    tokenizer.decoder = decoders.WordPiece()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        model_max_length=512,
        model_input_names=["input_ids", "attention_mask"],
        eos_token="[SEP]",
        **{f"{role}_token": token for role, token in SPECIAL.items()},
    )


def _tones(ids, sides, vocabulary):
    """Each token's weight in a ridge regression of the side on a text's tokens."""
    present = torch.zeros(len(ids), vocabulary).scatter_(1, ids, 1.0)
    present[:, : len(SPECIAL)] = 0
    weights = np.where(present.sum(dim=1) == 1, 20, 1) * np.where(sides < 0, 2, 1)
    fitted = Ridge(alpha=3, fit_intercept=False).fit(present.numpy(), sides, weights)
    return torch.as_tensor(fitted.coef_, dtype=torch.float32)


def _write_tones(embeddings, tones):
    """Random vectors of unit variance, whose first two numbers carry the tone, up and down."""
    embeddings.normal_()
    embeddings[:, 0], embeddings[:, 1] = 4 * tones, -4 * tones


def _average_tones(query, value, output):
    """Makes an attention layer add the mean of all tokens' tones to each token."""
    query.weight.zero_()
    value.weight.copy_(torch.eye(WIDTH))
    output.weight.zero_()
    output.weight[0, 0] = output.weight[1, 1] = 4


@torch.no_grad()
def _classifier(tones):
    labels = ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]
    config = transformers.BertConfig(
        vocab_size=len(tones),
        hidden_size=WIDTH,
        num_hidden_layers=DEPTH,
        num_attention_heads=2,
        intermediate_size=2 * WIDTH,
        id2label=dict(enumerate(labels)),
        label2id={label: number for number, label in enumerate(labels)},
    )
    model = transformers.BertForSequenceClassification(config)
    _write_tones(model.bert.embeddings.word_embeddings.weight, tones)
    attention = model.bert.encoder.layer[0].attention
    _average_tones(attention.self.query, attention.self.value, attention.output.dense)
    pooler = model.bert.pooler.dense.weight.zero_()
    pooler[0, 0], pooler[0, 1] = 0.5, -0.5
    model.classifier.weight[:, 0] = torch.linspace(-5, 5, len(labels))
    return model


@torch.no_grad()
def _judge(tones, tokenizer):
    """Answers "positive" or "negative" to any question, by the tone of its words, and stops."""
    config = transformers.T5Config(
        vocab_size=len(tones),
        d_model=WIDTH,
        d_kv=WIDTH // 2,
        d_ff=2 * WIDTH,
        num_layers=1,
        num_heads=2,
        pad_token_id=tokenizer.pad_token_id,
        decoder_start_token_id=tokenizer.pad_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    model = transformers.T5ForConditionalGeneration(config)
    for name, weight in model.named_parameters():
        if name.endswith((".o.weight", ".wo.weight")):
            weight.mul_(0.01)
    question = tokenizer(STARS.about(""))["input_ids"]
    embeddings = model.shared.weight
    _write_tones(embeddings, tones.index_fill(0, torch.tensor(question), 0))
    attention = model.decoder.block[0].layer[1].EncDecAttention
    _average_tones(attention.q, attention.v, attention.o)
    # T5 scores a next token by its embedding. The start points along the third axis, and so to
    # both answers; they point along the fourth, and so to the end.
    embeddings[:, 2:4] = 0
    for token, start in (
        ("[PAD]", [0, 0, 1, 0]),
        ("positive", [8, -8, 20, 40]),
        ("negative", [-8, 8, 20, 40]),
        ("[SEP]", [0, 0, 0, 80]),
    ):
        row = embeddings[tokenizer.convert_tokens_to_ids(token)].zero_()
        row[:4] = torch.tensor(start)
    return model


def _chat(vocabulary):
    """Random weights, large enough that each token and its position sway the answer."""
    sizes = {"n_embd": WIDTH, "n_layer": 1, "n_head": 2, "bos_token_id": 2, "eos_token_id": 3}
    config = transformers.GPT2Config(vocab_size=vocabulary, initializer_range=0.2, **sizes)
    return transformers.GPT2LMHeadModel(config)
