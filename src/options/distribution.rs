//! Parsing and validation of `Distribution` and `Shortfall` values.

use itertools::Itertools;

use crate::analysis::{Distribution, Shortfall};
use crate::failure::{Failure, Result, bail_usage};
use crate::grid::Range;
use crate::option::{OptionValue, Setting, ValueSyntax};
use crate::style::NumberFormat;
use crate::util::suggestion::format_suggestion;

/// Each distribution's name and parameter list.
pub const DISTRIBUTION_SIGNATURES: [(&str, &str); 7] = [
    ("normal", "MEAN,SD"),
    ("lognormal", "MEANLOG,SDLOG"),
    ("gamma", "SHAPE,SCALE"),
    ("uniform", "LO,HI"),
    ("poisson", "MEAN"),
    ("negbin", "SIZE,MEAN"),
    ("bernoulli", "P"),
];

fn format_signatures() -> String {
    DISTRIBUTION_SIGNATURES
        .iter()
        .map(|(name, parameters)| format!("{name}:{parameters}"))
        .join(", ")
}

impl OptionValue for Distribution {
    const SYNTAX: ValueSyntax = ValueSyntax {
        long_help: Some(|| format!("The distributions are {}.", format_signatures())),
        ..ValueSyntax::new("NAME:X,…")
    };

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let text = setting.to_text()?;
        let (name, parameters) = text.split_once(':').unwrap_or((&text, ""));
        let name = name.trim().to_lowercase();
        let Some((_, signature)) = DISTRIBUTION_SIGNATURES.iter().find(|(known, _)| *known == name)
        else {
            let suggestion =
                format_suggestion(&name, DISTRIBUTION_SIGNATURES.map(|(known, _)| known));
            bail_usage!(
                "there is no distribution `{name}`.{suggestion} Expected one of {}.",
                format_signatures()
            )
        };
        let numbers = if parameters.is_empty() {
            Vec::new()
        } else {
            Setting::from(parameters).parse_numbers(&[','])?
        };
        Ok(match (&*name, &numbers[..]) {
            ("normal", &[mean, sd]) => Self::Normal { mean, sd },
            ("lognormal", &[meanlog, sdlog]) => Self::Lognormal { meanlog, sdlog },
            ("gamma", &[shape, scale]) => Self::Gamma { shape, scale },
            ("uniform", &[lo, hi]) => Self::Uniform { lo, hi },
            ("poisson", &[mean]) => Self::Poisson { mean },
            ("negbin", &[size, mean]) => Self::NegativeBinomial { size, mean },
            ("bernoulli", &[probability]) => Self::Bernoulli { probability },
            _ => bail_usage!(
                "wrong number of parameters: expected {name}:{signature}, got `{text}`."
            ),
        })
    }

    /// The bounds keep all outcomes of non-negligible probability within a range that can be summed
    /// or integrated numerically.
    fn validate(&self) -> Result<()> {
        let check_range = |name: &str, value: f64, lo: f64, hi: f64| {
            if !(lo..=hi).contains(&value) {
                let [value, lo, hi] =
                    [value, lo, hi].map(|number| NumberFormat::Plain.format_significant(number, 4));
                bail_usage!("{name} is {value}; expected a value from {lo} to {hi}.");
            }
            Ok(())
        };
        match *self {
            Self::Normal { mean, sd } => {
                check_range("MEAN", mean, -1e30, 1e30)?;
                check_range("SD", sd, (1e-6 * mean.abs()).max(1e-30), 1e30)
            }
            Self::Lognormal { meanlog, sdlog } => {
                check_range("MEANLOG", meanlog, -50.0, 50.0)?;
                check_range("SDLOG", sdlog, 1e-4, 4.0)
            }
            Self::Gamma { shape, scale } => {
                check_range("SHAPE", shape, 0.05, 1e8)?;
                check_range("SCALE", scale, 1e-30, 1e30)
            }
            Self::Uniform { lo, hi } if lo >= hi => {
                bail_usage!("expected LO < HI, got {lo} and {hi}.")
            }
            Self::Uniform { lo, hi } => Range::new(lo, hi, None).map(drop),
            Self::Poisson { mean } => check_range("MEAN", mean, 1e-6, 1e7),
            Self::NegativeBinomial { size, mean } => {
                check_range("SIZE", size, 1e-3, 1e9)?;
                check_range("MEAN", mean, 1e-6, 1e7)?;
                check_range("MEAN / SIZE", mean / size, 0.0, 1e4)?;
                check_range("the variance", mean + mean * mean / size, 0.0, 1e9)
            }
            Self::Bernoulli { probability } => check_range("P", probability, 0.0, 1.0),
        }
    }
}

impl std::str::FromStr for Distribution {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let distribution = Self::parse_setting(&text.into())?;
        distribution.validate().map(|()| distribution)
    }
}

impl OptionValue for Shortfall {
    const SYNTAX: ValueSyntax = ValueSyntax::new("X|X%");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let number = setting.parse_number()?;
        let is_percentage = setting.to_text()?.trim().ends_with('%');
        Ok(if is_percentage { Self::Share(number) } else { Self::Amount(number) })
    }

    fn validate(&self) -> Result<()> {
        let (Self::Amount(residual) | Self::Share(residual)) = self;
        if *residual == 0.0 {
            bail_usage!("expected a nonzero value, got 0, which is a perfect prediction.");
        }
        residual.validate()
    }
}
