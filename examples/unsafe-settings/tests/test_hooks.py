import sys
import unittest

from settings.hooks import notify


class HooksTest(unittest.TestCase):
    def test_a_broken_hook_does_not_stop_the_rest(self):
        def broken(values):
            raise KeyError("port")

        seen = []
        self.assertEqual(notify([broken, seen.append], {"debug": True}), [broken])
        self.assertEqual(seen, [{"debug": True}])

    def test_a_hook_can_stop_the_program(self):
        def shut_down(values):
            sys.exit(3)

        with self.assertRaises(SystemExit):
            notify([shut_down], {})
