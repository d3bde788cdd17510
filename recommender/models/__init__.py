from recommender.models.notes import NoteEdit as NoteEdit
from recommender.models.notes import NoteEmbedding as NoteEmbedding
