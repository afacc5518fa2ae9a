"""The mean of the neighbourhood search and the moving average."""

from indexer.track.ewma import EwmaTracker


class NsaEwmaTracker(EwmaTracker):
    model_share = 0.5
