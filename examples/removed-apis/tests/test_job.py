import unittest

from jobs import checkpoint
from jobs.job import Job, flatten, slug


class JobTest(unittest.TestCase):
    def test_a_new_job_has_no_time(self):
        self.assertIsNone(Job("sum", list).seconds)

    def test_a_run_is_timed(self):
        job = Job("sum", lambda: sum(range(100)))
        self.assertEquals(job.run(), 4950)
        self.assert_(job.seconds >= 0)

    def test_a_slug_keeps_letters_and_digits(self):
        self.assertEquals(slug("Backup db/2"), "backup-db-2")

    def test_nested_options_are_flattened(self):
        options = {"retries": 3, "mail": {"to": "ops"}}
        self.assertEqual(flatten(options), {"retries": 3, "mail.to": "ops"})

    def test_a_checkpoint_comes_back(self):
        state = {"row": 1200, "seen": {3, 5}}
        self.assertEqual(checkpoint.restore(checkpoint.save(state)), state)
