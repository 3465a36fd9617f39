"""The IR as source code: a back end for each target language."""
