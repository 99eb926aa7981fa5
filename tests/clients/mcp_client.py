"""Calls an MCP server's tools with the official client: mcp_client.py CALLS COMMAND...

CALLS is a JSON list of [name, arguments]. It prints a JSON list of the tools' names and then each result.
"""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main():
    calls, command, *arguments = sys.argv[1:]
    environment = {name: os.environ[name] for name in ("RECOAT_HOME", "PIP_INDEX_URL") if name in os.environ}
    server = StdioServerParameters(command=command, args=arguments, env=environment)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        results = [[tool.name for tool in (await session.list_tools()).tools]]
        for name, given in json.loads(calls):
            result = await session.call_tool(name, given)
            text = result.content[0].text
            results.append({"error": text} if result.is_error else result.structured_content)
    print(json.dumps(results))


asyncio.run(main())
