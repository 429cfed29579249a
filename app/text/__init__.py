"""Language detection, sentence segmentation, boilerplate detection and date parsing."""
