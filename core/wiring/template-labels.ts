/** Metadata on each function in the template: its name in logs, the runbook and the local run. */
export const FUNCTION_NAME_KEY = 'scangate:part';

/** Context that leaves the layers out, for a local run that takes its tools from the host. */
export const HOST_TOOLS_CONTEXT_KEY = 'scangate:hostTools';

/** The description of the output that the operator's commands look for. */
export const RESOURCES_OUTPUT_DESCRIPTION = 'Resource names, read by the scangate command';
