"""What GloVe's, word2vec's and floret's files share: a key and its values, row after row."""
