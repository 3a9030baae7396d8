//! Compact SVG path data.

use std::fmt::{self, Display, Write};

use kurbo::{BezPath, PathEl, Point};

/// Formats `path` as a `d` attribute, in relative commands. Coordinates are multiplied by `scale`
/// and rounded to integers. Implied commands and unnecessary spaces are omitted.
pub struct SvgPathData<'a> {
    pub path: &'a BezPath,
    pub scale: f64,
}

impl Display for SvgPathData<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let quantize =
            |point: &Point| [point.x, point.y].map(|length| (length * self.scale).round() as i64);
        let mut subpath_start = [0, 0];
        let mut current_point = [0, 0];
        let mut previous_command = ' ';
        for element in self.path.elements() {
            let (command, points): (_, &[Point]) = match *element {
                PathEl::MoveTo(to) => ('m', &[to]),
                PathEl::LineTo(to) => ('l', &[to]),
                PathEl::QuadTo(control, to) => ('q', &[control, to]),
                PathEl::CurveTo(control1, control2, to) => ('c', &[control1, control2, to]),
                PathEl::ClosePath => ('z', &[]),
            };
            // A command repeats implicitly, except that `m` continues as `l`.
            let is_implied = command != 'm'
                && (command == previous_command || (previous_command, command) == ('m', 'l'));
            if !is_implied {
                formatter.write_char(command)?;
            }
            let [current_x, current_y] = current_point;
            let offsets =
                points.iter().map(quantize).flat_map(|[x, y]| [x - current_x, y - current_y]);
            for (index, offset) in offsets.enumerate() {
                // A minus sign or a command letter already separates two numbers.
                let separator = if offset >= 0 && (index > 0 || is_implied) { " " } else { "" };
                write!(formatter, "{separator}{offset}")?;
            }
            current_point = points.last().map_or(subpath_start, quantize);
            if command == 'm' {
                subpath_start = current_point;
            }
            previous_command = command;
        }
        Ok(())
    }
}
