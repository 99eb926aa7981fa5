"""The plugin's name and its rules."""

from recoat_sdk import Plugin

from rules.debugger import debugger

plugin = Plugin(name="{{name}}", rules=[debugger], languages=["python"])
