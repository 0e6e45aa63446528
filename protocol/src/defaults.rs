//! Fields at their default are left out of a link, which keeps it short.

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
