"""Feature maps, as scikit-learn transformers."""

from curvecast.data.tables.item_features import Pixels, Tfidf
from curvecast.features.blanked import Blanked
from curvecast.features.kernel import KernelFeatures
from curvecast.features.pretrained import ImageEmbeddings, TextEmbeddings
from curvecast.features.random import DeepRandomFeatures, RandomFeatures, TangentFeatures
from curvecast.features.scattering import Scattering
from curvecast.features.torch_features import TorchFeatures

__all__ = [
    "Blanked",
    "DeepRandomFeatures",
    "ImageEmbeddings",
    "KernelFeatures",
    "Pixels",
    "RandomFeatures",
    "Scattering",
    "TangentFeatures",
    "TextEmbeddings",
    "Tfidf",
    "TorchFeatures",
]
