"""The HTML report. The name `andrey.report` belongs to the function that writes one."""
