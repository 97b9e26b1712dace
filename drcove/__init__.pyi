# Written by scripts/export.py.
from .compose.sentiment import SentimentClassifier as SentimentClassifier
from .concepts.lexicon import load_lexicon as load_lexicon
from .concepts.mentions import tag as tag
from .concepts.table import mentions as mentions
from .core.messages import InputError as InputError
from .corpus.demo import demo_corpus as demo_corpus
from .corpus.documents import Document as Document
from .corpus.readers.reading import read_corpus as read_corpus
from .embedding.model import DRCoVe as DRCoVe
from .evaluation.plots import plot_scores as plot_scores
from .evaluation.suite import evaluate as evaluate
from .knowledge.extraction import extract_triplets as extract_triplets
from .knowledge.plots import plot_triplets as plot_triplets
from .knowledge.repository import read_triplets as read_triplets
from .relations.classifier import RelationClassifier as RelationClassifier
from .report.page import write_report as write_report
from .vectors.plots import plot_loss as plot_loss
from .vectors.plots import plot_map as plot_map
from .vectors.plots import plot_spectrum as plot_spectrum
from .vectors.texts import tokenize as tokenize
from .vectors.word_vectors import WordVectors as WordVectors

__version__: str
