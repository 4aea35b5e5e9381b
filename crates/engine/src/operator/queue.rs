//! Work for whichever partition is free.

use std::collections::VecDeque;

use parking_lot::Mutex;

pub struct Queue<T>(Mutex<VecDeque<T>>);

impl<T> Queue<T> {
    pub fn pop(&self) -> Option<T> {
        self.0.lock().pop_front()
    }
}

impl<T> FromIterator<T> for Queue<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(Mutex::new(items.into_iter().collect()))
    }
}
