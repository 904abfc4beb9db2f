# %% logsumexp
def logsumexp(z):
    from helpers.logits import oracles

    return oracles.logsumexp(z).astype(z.dtype)


# %% cross_entropy
def cross_entropy(z, t):
    from helpers.logits import oracles

    return oracles.cross_entropy(z, t)
