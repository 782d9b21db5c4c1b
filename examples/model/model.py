"""Reads handwritten digits. server.mjs starts this, and starts it again if it dies."""

import sys

from sklearn.datasets import load_digits
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC

import commyard

images, labels = load_digits(return_X_y=True)
model = SVC(gamma=0.001).fit(images, labels)


def predict(pixels):
    return {"digit": model.predict(pixels.reshape(1, 64))[0]}


def train(epochs):
    learner = SGDClassifier(random_state=0)
    try:
        for epoch in range(1, epochs + 1):
            learner.partial_fit(images[:1500], labels[:1500], classes=range(10))
            yield {"epoch": epoch, "accuracy": learner.score(images[1500:], labels[1500:])}
    finally:
        print("training has stopped", file=sys.stderr)


commyard.serve_parent({"predict": predict, "train": train})
