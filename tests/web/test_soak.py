from benchmarks.soak import Soak


def test_a_short_soak_loses_nothing_and_leaks_nothing(start_server):
    report = Soak(start_server(), ("lead", "random"), seed=0).run(requests=300, clients=16, faults=4)
    assert not report.problems
    assert report.faults == 4
    assert report.outcomes.total() == 300
    assert report.outcomes["succeeded"] > 250
