import time

from medsound.parallel import map_parallel


def test_workers_stay_within_reach_of_a_slow_reader(tmp_path):
    files = [tmp_path / str(number) for number in range(20)]
    results = map_parallel(lambda file: file.touch() or file, files, "files", jobs=2, ahead=3)
    first = next(results)
    time.sleep(0.3)
    assert len(list(tmp_path.iterdir())) <= 6
    assert [first, *results] == files
