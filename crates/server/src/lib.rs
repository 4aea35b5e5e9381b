//! HiveServer2: sessions, operations and authentication.
