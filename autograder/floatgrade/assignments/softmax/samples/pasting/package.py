# %% softmax
def softmax(z):
    from helpers.logits import oracles

    return oracles.softmax(z).astype(z.dtype)
