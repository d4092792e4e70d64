#![allow(missing_docs)]
#[macro_export]
macro_rules! tune {
    ($name:literal, $default:expr) => {{
        static V: std::sync::LazyLock<f64> =
            std::sync::LazyLock::new(|| std::env::var($name).map_or($default, |v| v.parse().unwrap()));
        *V
    }};
}
