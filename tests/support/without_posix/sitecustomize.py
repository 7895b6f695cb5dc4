"""With this folder on PYTHONPATH, skewbench's modules find none of the calls that Windows lacks."""

import builtins
import types

HIDDEN = {
    "os": {"fork", "killpg", "setpgid", "setsid", "getuid", "WNOHANG"},
    "socket": {"AF_UNIX", "send_fds", "recv_fds"},
    "signal": {"SIGKILL", "SIGCHLD", "SIGSTOP"},
}
real_import = builtins.__import__


class Without(types.ModuleType):
    def __getattr__(self, name):
        if name in HIDDEN[self.__name__]:
            raise AttributeError(f"module '{self.__name__}' has no attribute '{name}'")
        return getattr(real_import(self.__name__), name)


def guarded_import(name, globals=None, locals=None, fromlist=(), level=0):
    if str((globals or {}).get("__package__")).startswith("skewbench"):
        if name in ("fcntl", "resource"):
            raise ModuleNotFoundError(f"No module named '{name}'")
        if name in HIDDEN:
            return Without(name)
    return real_import(name, globals, locals, fromlist, level)


builtins.__import__ = guarded_import
