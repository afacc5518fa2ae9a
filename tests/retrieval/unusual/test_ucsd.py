from sklearn.metrics import roc_auc_score

from benchmarks.unusual import anomalous_frames, frame_scores


def test_the_anomalous_frames_of_ped1_come_first(sqlite_archive, test_data):
    sqlite_archive.index(test_data / "ucsd-ped1", camera="ped1", workers=0)
    truth = anomalous_frames(test_data / "ucsd-ped1" / "anomalous_frames.csv")

    scores = frame_scores(sqlite_archive.unusual(limit=10_000).matches)

    assert roc_auc_score(truth.ravel(), scores.ravel()) > 0.86
