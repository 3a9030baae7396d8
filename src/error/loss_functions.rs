//! Numerically stable loss functions. `a` is the actual value, and `p` is the prediction.
//!
//! A pole is infinite, and 0/0 or a value outside the domain is NaN. Near `a == p` the textbook
//! forms subtract nearly equal numbers, so these avoid that cancellation and keep their sign.

pub fn symmetric_percentage_error(a: f64, p: f64) -> f64 {
    if a == p { 0.0 } else { 2.0 * (a - p).abs() / (a.abs() + p.abs()) }
}

pub fn huber_loss(residual: f64, delta: f64) -> f64 {
    if residual.abs() <= delta {
        residual * residual / 2.0
    } else {
        delta * (residual.abs() - delta / 2.0)
    }
}

pub fn pseudo_huber_loss(residual: f64, delta: f64) -> f64 {
    residual * (residual / ((residual / delta).hypot(1.0) + 1.0))
}

pub fn log_cosh_loss(residual: f64) -> f64 {
    match residual.abs() {
        magnitude if magnitude < 20.0 => (2.0 * (magnitude / 2.0).sinh().powi(2)).ln_1p(),
        magnitude => magnitude - std::f64::consts::LN_2,
    }
}

/// Returns exp(x) − x − 1, by its Taylor series near zero.
pub fn exp_m1_minus_x(x: f64) -> f64 {
    if x.abs() < 1e-2 {
        x * x / 2.0 * (1.0 + x / 3.0 * (1.0 + x / 4.0 * (1.0 + x / 5.0 * (1.0 + x / 6.0))))
    } else if x == f64::INFINITY {
        x
    } else {
        x.exp_m1() - x
    }
}

/// The unit deviance of the Tweedie family: Poisson at `power` 1, gamma at 2.
pub fn tweedie_deviance(a: f64, p: f64, power: f64) -> f64 {
    if power == 0.0 {
        return (a - p).powi(2);
    }
    if p < 0.0 || (power > 0.0 && a < 0.0) || (p == 0.0 && (a == 0.0 || power < 0.0)) {
        return f64::NAN;
    }
    let (one_minus_power, two_minus_power) = (1.0 - power, 2.0 - power);
    if (p == 0.0 && one_minus_power <= 0.0) || (a == 0.0 && two_minus_power <= 0.0) {
        return f64::INFINITY;
    }
    if a <= 0.0 {
        let actual_term =
            if a == 0.0 { 0.0 } else { a * p.powf(one_minus_power) / one_minus_power };
        return 2.0 * (p.powf(two_minus_power) / two_minus_power - actual_term);
    }
    // With x = ln(p / a), the deviance is 2·a^(2 − power)·(g(2 − power) − g(1 − power)),
    // where g(c) = (exp(cx) − cx − 1) / c.
    let x = if p > a / 2.0 { ((p - a) / a).ln_1p() } else { (p / a).ln() };
    let g = |c: f64| if c == 0.0 { 0.0 } else { exp_m1_minus_x(c * x) / c };
    let scale = if two_minus_power == 1.0 { a } else { a.powf(two_minus_power) };
    match 2.0 * scale * (g(two_minus_power) - g(one_minus_power)) {
        overflowed if overflowed.is_nan() && a != p => f64::INFINITY,
        _ if a == p => 0.0,
        deviance => deviance,
    }
}

pub fn are_probabilities(a: f64, p: f64) -> bool {
    (0.0..=1.0).contains(&a) && (0.0..=1.0).contains(&p)
}

/// Returns −a ln p − (1 − a) ln(1 − p), with 0 × ln 0 taken as 0.
pub fn binary_cross_entropy(a: f64, p: f64) -> f64 {
    if !are_probabilities(a, p) {
        return f64::NAN;
    }
    let positive_term = if a == 0.0 { 0.0 } else { a * p.ln() };
    let negative_term = if a == 1.0 { 0.0 } else { (1.0 - a) * (-p).ln_1p() };
    0.0 - (positive_term + negative_term)
}

/// Returns cross-entropy with each class's term scaled by its miss probability to the `gamma`.
pub fn focal_loss(a: f64, p: f64, gamma: f64) -> f64 {
    if !are_probabilities(a, p) {
        return f64::NAN;
    }
    let positive_term = if a == 0.0 { 0.0 } else { a * (1.0 - p).powf(gamma) * p.ln() };
    let negative_term = if a == 1.0 { 0.0 } else { (1.0 - a) * p.powf(gamma) * (-p).ln_1p() };
    0.0 - (positive_term + negative_term)
}

/// Returns a × p, or NaN unless `a` is −1 or 1.
pub fn compute_margin(a: f64, p: f64) -> f64 {
    if a.abs() == 1.0 { a * p } else { f64::NAN }
}

pub fn zero_one_loss(margin: f64) -> f64 {
    if margin.is_nan() { margin } else { f64::from(margin <= 0.0) }
}

/// Returns ln(1 + exp(x)) without overflow.
pub fn softplus(x: f64) -> f64 {
    x.clamp(0.0, f64::INFINITY) + (-x.abs()).exp().ln_1p()
}

pub fn pinball_loss(residual: f64, level: f64) -> f64 {
    residual.abs() * if residual > 0.0 { level } else { 1.0 - level }
}
