"""What training and queries share: tokenizers, the vocabulary and subword hashing."""
