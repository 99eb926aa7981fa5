import unittest

from jobs import summary


class SummaryTest(unittest.TestCase):
    def test_started(self):
        self.assertEqual(summary.started("backup", "db1"), "backup started on db1")

    def test_progress_is_in_whole_percents(self):
        self.assertEqual(summary.progress("backup", 100 * 2 / 3), "backup is 66% done")

    def test_finished(self):
        self.assertEqual(summary.finished("backup", "ok"), "backup returned 'ok'")

    def test_failed(self):
        line = summary.failed("backup", 2, OSError("disk full"))
        self.assertEqual(line, "backup failed on attempt 2: disk full")
