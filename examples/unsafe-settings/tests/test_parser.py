import unittest

from settings.parser import parse, parse_value


class ParserTest(unittest.TestCase):
    def test_reads_literals(self):
        text = "# The web tier\nport = 8080\n\nhosts = ['a', 'b']\ndebug = False\n"
        self.assertEqual(parse(text), {"port": 8080, "hosts": ["a", "b"], "debug": False})

    def test_refuses_a_line_without_a_value(self):
        with self.assertRaises(ValueError):
            parse("port")

    def test_refuses_an_expression(self):
        with self.assertRaises(ValueError):
            parse_value("2 ** 8")

    def test_refuses_a_name(self):
        with self.assertRaises(ValueError):
            parse_value("open")
