import unittest

from settings.layers import check_required, merge, worker_count


class LayersTest(unittest.TestCase):
    def test_later_layers_win(self):
        merged = merge([{"port": 80}, {"port": 8080}], {"debug": True})
        self.assertEqual(merged, {"debug": True, "port": 8080})

    def test_one_merge_does_not_leak_into_the_next(self):
        merge([{"debug": True}])
        self.assertEqual(merge([{"port": 80}]), {"port": 80})

    def test_problems_can_be_collected(self):
        problems = []
        check_required({}, ["host"], problems)
        check_required({"host": "a"}, ["host", "port"], problems)
        self.assertEqual(problems, ["host is not set", "port is not set"])

    def test_one_check_does_not_leak_into_the_next(self):
        check_required({}, ["host"])
        self.assertEqual(check_required({"host": "a"}, ["host"]), [])

    def test_worker_count_falls_back_to_one(self):
        self.assertEqual(worker_count({"workers": "4"}), 4)
        self.assertEqual(worker_count({"workers": "many"}), 1)
        self.assertEqual(worker_count({}), 1)
