import { setOf } from './unwrap/options';

/** Variables that make a runtime load code that the command line does not name. */
const preloads =
  setOf(`NODE_OPTIONS NODE_REPL_EXTERNAL_MODULE BUN_OPTIONS NPM_CONFIG_NODE_OPTIONS NPM_CONFIG_SCRIPT_SHELL NPM_CONFIG_CALL
  LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES GCONV_PATH OPENSSL_CONF
  BASH_ENV ZDOTDIR PROMPT_COMMAND PS4 SHELLOPTS COMSPEC
  PYTHONSTARTUP PYTHONBREAKPOINT PYTHONINSPECT RUBYOPT PERL5OPT PERL5DB LUA_INIT PHPRC PHP_INI_SCAN_DIR
  JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS DOTNET_STARTUP_HOOKS CORECLR_PROFILER_PATH COR_PROFILER_PATH
  GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_PROXY_COMMAND GIT_EXTERNAL_DIFF GIT_CONFIG_PARAMETERS SSH_ASKPASS
  RUSTC_WRAPPER GOFLAGS`);

/** Variables that decide where programs, libraries and their settings are looked up. */
const searchPaths =
  setOf(`PATH PATHEXT NODE_PATH PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONWARNINGS VIRTUAL_ENV RUBYLIB GEM_HOME GEM_PATH
  BUNDLE_GEMFILE PERL5LIB PERLLIB LUA_PATH LUA_CPATH CLASSPATH JAVA_HOME DOTNET_ROOT DOTNET_ADDITIONAL_DEPS PSMODULEPATH
  LD_LIBRARY_PATH GIT_EXEC_PATH HOME USERPROFILE XDG_CONFIG_HOME ENV SHELL DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG
  UV_PYTHON UV_CONFIG_FILE UV_PROJECT UV_PROJECT_ENVIRONMENT UV_CACHE_DIR UV_TOOL_DIR UV_OVERRIDE UV_CONSTRAINT UV_ENV_FILE
  PIP_CONFIG_FILE PIP_CONSTRAINT PIP_REQUIREMENT YARN_RC_FILENAME YARN_YARN_PATH DENO_DIR`);
const searchPathFamilies = /^(NPM_CONFIG_|PNPM_CONFIG_|BUN_CONFIG_|DYLD_|GIT_CONFIG)/;

/** Variables that decide where packages are downloaded from. */
const registries =
  setOf(`YARN_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY JSR_URL UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX
  UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_PYTHON_INSTALL_MIRROR PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS
  GOPROXY`);

export type CodeLoading = 'preload' | 'search-path' | 'registry';

export function codeLoadingOf(name: string): CodeLoading | undefined {
  const upper = name.toUpperCase().replaceAll('-', '_');
  if (preloads.has(upper) || upper.startsWith('BASH_FUNC_')) return 'preload';
  if (registries.has(upper)) return 'registry';
  if (searchPathFamilies.test(upper)) return upper.endsWith('REGISTRY') ? 'registry' : 'search-path';
  return searchPaths.has(upper) ? 'search-path' : undefined;
}

/** Whether the variable can change which code a command runs. */
export function isCodeLoadingVariable(name: string): boolean {
  return codeLoadingOf(name) !== undefined;
}
