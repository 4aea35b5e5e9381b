//! A message of Thrift's binary protocol.

use skep_thrift::{Limits, Message, MessageKind, Struct, Type, Value};

/// What is read can be written, and then reads as the same.
pub fn check(mut input: &[u8]) -> bool {
    let limited = Message::read_within(&mut { input }, Limits { bytes: 1000, values: 100 });
    let Ok(message) = Message::read(&mut input) else {
        assert!(limited.is_err());
        return false;
    };
    let bytes = message.encode();
    assert_eq!(Message::read(&mut &bytes[..]).unwrap().encode(), bytes);
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let numbers =
        Struct::new().with(-1, true).with(2, Value::Double(0.5)).with(3, Value::I64(7)).with(4, Value::I16(1));
    let map = Value::Map(Type::List, Type::Byte, vec![(Value::texts(["a", ""]), Value::Byte(-1))]);
    let bodies = [
        (MessageKind::Call, Struct::new().with(1, "select 1").with(2, Value::Set(Type::I32, vec![Value::I32(3)]))),
        (MessageKind::Reply, Struct::new().with(0, Value::structs([numbers])).with(9, map)),
    ];
    bodies.map(|(kind, body)| Message { kind, method: "ExecuteStatement".into(), sequence: 1, body }.encode()).into()
}
