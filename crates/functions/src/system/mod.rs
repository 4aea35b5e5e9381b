//! What is known of the session, and the stand-ins for calls into Java.

mod reflect;
mod session;
mod surrogate;

pub use surrogate::supply_write_id;

pub(crate) fn register(r: &mut crate::framework::Registry) {
    session::register(r);
    surrogate::register(r);
    reflect::register(r);
}
