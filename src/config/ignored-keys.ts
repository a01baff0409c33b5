/** The only keys that a fingerprint leaves out. None can alter what is launched; any key that is not listed counts. */
export const ignoredKeys: ReadonlySet<string> = new Set([
  // Descriptions and gallery metadata
  ...['description', '$comment', 'gallery', 'version'],
  // Timeouts
  ...['timeout', 'startup_timeout_sec', 'startup_timeout_ms', 'tool_timeout_sec'],
  // Enabled flags: clients disagree on them, so a disabled server needs approval like any other
  ...['enabled', 'disabled'],
  // Tool filters
  ...['tools', 'includeTools', 'excludeTools', 'enabled_tools', 'disabled_tools', 'disabledTools'],
  // Auto-approval, which is audited instead
  ...['autoApprove', 'alwaysAllow', 'trust', 'default_tools_approval_mode'],
  // The client's sandbox, which is a pin
  ...['sandboxEnabled', 'sandbox'],
]);
