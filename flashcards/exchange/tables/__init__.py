"""Notes as rows: Anki text, CSV, TSV, Quizlet exports, pasted text and spreadsheets."""
