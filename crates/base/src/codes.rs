//! Hive's error numbers that more than one crate raises. The others stand beside their check.

use crate::Code;

pub const TABLE_NOT_FOUND: Code = Code::new(10001, "Table not found");
pub const INVALID_COLUMN: Code = Code::new(10002, "Invalid column reference");
pub const INVALID_TABLE_OR_COLUMN: Code = Code::new(10004, "Invalid table alias or column reference");
pub const PARTITION_NOT_FOUND: Code = Code::new(10006, "Partition not found");
pub const INVALID_FUNCTION: Code = Code::new(10011, "Invalid function");
pub const WRONG_ARGUMENTS: Code = Code::new(10014, "Wrong arguments");
pub const ARGUMENT_COUNT: Code = Code::new(10015, "Arguments length mismatch");
pub const ARGUMENT_TYPE: Code = Code::new(10016, "Argument type mismatch");
pub const DUPLICATE_COLUMN: Code = Code::new(10036, "Duplicate column name:");
pub const DATABASE_NOT_FOUND: Code = Code::new(10072, "Database does not exist:");
pub const VIEW_IS_NO_TARGET: Code = Code::new(10090, "A view cannot be used as target table for LOAD or INSERT");
pub const RESERVED_VALUE: Code = Code::new(10111, "Partition value contains a reserved substring");
pub const MISSING_OVER: Code = Code::new(10247, "Missing over clause for function :");
pub const NOT_ORDERED_SET: Code = Code::new(10421, "Not an ordered-set aggregate function:");
