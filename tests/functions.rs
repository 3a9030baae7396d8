//! Closures as metrics, through the public API.

use errsurf::prelude::*;
use errsurf::{Best, Figure, Kind};

fn create_cost() -> Metric {
    Metric::from_fn_with_variables("cost", ["under", "band"], |a, p, [under, band]| {
        under * (a - p - band).max(0.0) + (p - a - band).max(0.0)
    })
    .unwrap()
}

#[test]
fn closure_draws_the_pixels_of_its_formula() {
    let render = |metric: Metric| {
        Contour::new(metric).unwrap().subtitle("The same").draw().unwrap().bytes(Format::Png)
    };
    let closure = Metric::from_fn("damped", |a, p| (a - p).abs() / (a + 2.0));
    assert!(render(closure) == render("damped = abs(a - p) / (a + 2)".parse().unwrap()));
}

#[test]
fn variables_take_constants_and_columns() {
    let rows = Predictions::new(&[10.0, 10.0], [("model", &[4.0, 13.0][..])]).unwrap();
    let rows = rows.with_variable("band", &[5.0, 0.0]).unwrap();
    let cost = create_cost().with_value("under", 2.0).unwrap();
    assert_eq!(rows.row_losses(&cost).unwrap(), [[2.0, 3.0]]);
    assert_eq!(rows.score(&[cost], false).unwrap().get("model", "cost"), Some(2.5));
    assert!(Metric::from_fn_with_variables("f", ["actual"], |a, _, _| a).is_err());
}

#[test]
fn setting_keeps_a_metrics_closure_constants_and_direction() {
    let cost = create_cost().with_value("under", 2.0).and_then(|cost| cost.with_value("band", 1.0));
    let figure = Figure::new(Kind::Contour, ["mae"]).set("metric", cost.unwrap().maximized());
    let drawing = figure.unwrap().draw().unwrap();
    let metric = &drawing.panels()[0].metric;
    assert_eq!((metric.at(10.0, 4.0), metric.best()), (10.0, Best::Highest));
}

#[test]
fn different_metrics_with_one_name_are_not_merged() {
    let rows = Predictions::new(&[1.0], [("model", &[2.0][..])]).unwrap();
    let closure = Metric::from_fn("f", |a, _| a);
    assert_eq!(rows.score(&[&closure, &closure], false).unwrap().metrics().len(), 1);
    let formula: Metric = "f = k * a".parse().unwrap();
    let constants = [1.0, 2.0].map(|value| formula.with_value("k", value).unwrap());
    for metrics in [[closure, Metric::from_fn("f", |_, p| p)], constants] {
        let failure = rows.score(&metrics, false).unwrap_err();
        assert!(failure.to_string().contains("two metrics are called `f`"));
    }
}
