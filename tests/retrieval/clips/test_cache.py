import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from retrieval.clips.cache import FileCache


def hundred_bytes(path):
    path.write_bytes(b"x" * 100)


def test_a_file_is_made_once_however_many_threads_ask(tmp_path):
    cache, made = FileCache(tmp_path), []

    def make(path):
        made.append(path)
        hundred_bytes(path)

    with ThreadPoolExecutor(8) as threads:
        paths = set(threads.map(lambda _: cache.file("key", ".bin", make), range(64)))
    assert len(made) == len(paths) == 1


def test_the_files_unused_for_longest_go_first(tmp_path):
    cache = FileCache(tmp_path, most_bytes=1000)
    paths = [cache.file(n, ".bin", hundred_bytes) for n in range(10)]
    for age, path in enumerate(paths):
        os.utime(path, (age, age))
    cache.file(0, ".bin", hundred_bytes)
    cache.file(10, ".bin", hundred_bytes)
    assert [n for n, path in enumerate(paths) if not path.exists()] == [1, 2, 3]


def test_the_limit_counts_files_from_earlier_runs(tmp_path):
    for n in range(30):
        FileCache(tmp_path, most_bytes=1000).file(n, ".bin", hundred_bytes)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1000


def test_a_file_larger_than_the_cache_is_still_handed_over(tmp_path):
    assert FileCache(tmp_path, most_bytes=10).file("key", ".bin", hundred_bytes).exists()


def test_a_failure_leaves_nothing_behind(tmp_path):
    def fail(path):
        hundred_bytes(path)
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        FileCache(tmp_path).file("key", ".bin", fail)
    assert list(tmp_path.iterdir()) == []


def test_the_folder_may_be_deleted_at_any_time(tmp_path):
    deletions = [tmp_path / "cache"]

    def make(path):
        if deletions:
            shutil.rmtree(deletions.pop())
        hundred_bytes(path)

    assert FileCache(tmp_path / "cache").file("key", ".bin", make).stat().st_size == 100
