"""Models made elsewhere, as rule files: trees, Weka's lists and unordered sets."""
