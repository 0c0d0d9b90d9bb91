"""What is trained: losses, penalties, named models and estimators."""
