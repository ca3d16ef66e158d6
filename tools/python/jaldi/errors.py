"""DB-API's exceptions, and finer ones beneath them."""


class Warning(Exception):
    """DB-API asks for it. A statement's warnings are in Result.warnings instead."""


class Error(Exception):
    """All that jaldi raises. The message gives the place and the cause."""


class InterfaceError(Error):
    """A cursor is used wrongly."""


class DatabaseError(Error):
    pass


class ProgrammingError(DatabaseError):
    """A statement, DAG, setting or argument cannot mean anything."""


class ParseError(ProgrammingError):
    pass


class UnknownNameError(ProgrammingError):
    """Of a table, a column, a function or the like."""


class TypeMismatchError(ProgrammingError):
    pass


class NotSupportedError(DatabaseError):
    pass


class DataError(DatabaseError):
    """A file's content, or a value met while running."""


class UserCodeError(DataError):
    """Your function or processor raised the exception that is this one's __cause__."""


class IntegrityError(DatabaseError):
    """DB-API asks for it. A constraint that fails is a DataError."""


class OperationalError(DatabaseError):
    pass


class FileError(OperationalError):
    pass


class RetryableError(OperationalError):
    """Raised by your processor, it has the task run again."""


class LimitError(OperationalError):
    """Past a documented limit, or out of memory."""


class CancelledError(OperationalError):
    pass


class InternalError(DatabaseError):
    """A fault in jaldi."""


# In the order of ErrorCode in jaldi/error.h.
_CLASSES: list[type[Error]] = [
    ParseError,
    UnknownNameError,
    TypeMismatchError,
    ProgrammingError,
    NotSupportedError,
    DataError,
    FileError,
    FileError,
    RetryableError,
    LimitError,
    LimitError,
    CancelledError,
    InternalError,
    UserCodeError,
]


def error_for(code: int, message: str) -> Error:
    return _CLASSES[code](message)


def summary_of(raised: BaseException) -> str:
    return f"{type(raised).__name__}: {raised}".encode(errors="replace").decode()
