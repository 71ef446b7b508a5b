"""Read-only tools for the machine that AssetPilot runs on."""

from assetpilot.tools.host import file_inspector, http_get, shell, sysinfo

HOST_TOOLS = (shell.shell, file_inspector.file_inspector, http_get.http_get, sysinfo.sysinfo)
