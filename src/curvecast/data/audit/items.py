"""Columns of texts or images, which become features in a way that the user may change."""

from curvecast.data.audit.finding import Finding, option, the_columns
from curvecast.data.audit.state import Audit

_WORDS = {
    "Tfidf": ("TF-IDF features", "for sentence embeddings, add --features embed"),
    "TextEmbeddings": ("sentence embeddings", "for TF-IDF, add --features raw"),
    "Pixels": (
        "small pixels",
        "a pretrained network most likely needs fewer labels: add --features embed",
    ),
    "ImageEmbeddings": ("a pretrained network's features", "for pixels, add --features raw"),
}


def check_items(audit: Audit) -> Audit:
    if audit.columns is None or audit.policy.prepares_itself:
        return audit
    for kind in dict.fromkeys(audit.columns.kinds[name] for name in audit.items):
        names = [name for name in audit.items if audit.columns.kinds[name] is kind]
        features, other_way = _WORDS[type(audit.policy.item_map(kind)).__name__]
        remedy = f"{other_way} (in Python, feature_map=)"
        if audit.number_names or audit.levels or len(names) < len(audit.items):
            remedy += f", or else {option('drop', names)}"
        finding = Finding(
            kind="items",
            text=f"The {kind.value} in {the_columns(names)} became {features}",
            remedy=remedy,
            rank="note",
            columns=tuple(map(str, names)),
        )
        audit = audit.found(finding)
    return audit
