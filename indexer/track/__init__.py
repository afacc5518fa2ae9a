"""Trackers: boxes in, trajectories out. `protocol` says what one must do."""

from indexer.parts import PartTable

TRACKERS = PartTable(
    "tracker",
    "track",
    {
        "nsa-svr": "indexer.track.nsa_svr:NsaSvrTracker",
        "nsa": "indexer.track.nsa:NsaTracker",
        "ewma": "indexer.track.ewma:EwmaTracker",
        "nsa-ewma": "indexer.track.nsa_ewma:NsaEwmaTracker",
        "nsa-narx": "indexer.track.nsa_narx:NsaNarxTracker",
    },
)
