from sklearn.naive_bayes import GaussianNB


class Fussy(GaussianNB):
    def fit(self, X, y):
        if y.max() > 1:
            raise ValueError(f"too many classes, as in the row {X[y.argmax()].tolist()}")
        return super().fit(X, y)
