//! Helpers that decode a PNG and map data coordinates to its pixels.

use serde_json::Value;

use crate::harness::{TestDir, to_numbers};

pub struct RasterImage {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 4]>,
    /// The contents of the iTXt chunks.
    pub text_chunks: Vec<String>,
}

impl RasterImage {
    pub fn decode(bytes: &[u8]) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut samples).unwrap();
        let pixels = samples.chunks(frame.color_type.samples());
        Self {
            width: frame.width as usize,
            height: frame.height as usize,
            pixels: pixels
                .map(|pixel| [pixel[0], pixel[1], pixel[2], *pixel.get(3).unwrap_or(&255)])
                .collect(),
            text_chunks: reader
                .info()
                .utf8_text
                .iter()
                .map(|text| text.get_text().unwrap())
                .collect(),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
        bytes
    }

    pub fn get_pixel(&self, x: f64, y: f64) -> [u8; 4] {
        self.pixels[y as usize * self.width + x as usize]
    }
}

/// A rendered figure with linear axes, its JSON document and its first panel.
pub struct RenderedFigure {
    pub image: RasterImage,
    pub panel: Value,
    pub json: Value,
}

impl RenderedFigure {
    pub fn render(args: &str) -> Self {
        Self::render_in(&TestDir::new(), args)
    }

    pub fn render_in(directory: &TestDir, args: &str) -> Self {
        let json = directory.run_json(&format!("{args} -o figure.png"));
        let image = RasterImage::decode(&directory.read("figure.png"));
        Self { image, panel: json["panels"][0].clone(), json }
    }

    pub fn get_color_at(&self, actual: f64, predicted: f64) -> [u8; 4] {
        let [bounds, x_range, y_range] =
            ["box", "actual", "predicted"].map(|key| to_numbers(&self.panel[key]));
        let normalize = |value: f64, range: &[f64]| (value - range[0]) / (range[1] - range[0]);
        self.image.get_pixel(
            bounds[0] + bounds[2] * normalize(actual, &x_range),
            bounds[1] + bounds[3] * (1.0 - normalize(predicted, &y_range)),
        )
    }

    pub fn iter_panel_pixels(&self) -> impl Iterator<Item = [u8; 4]> {
        let bounds: Vec<_> =
            to_numbers(&self.panel["box"]).iter().map(|length| *length as usize).collect();
        itertools::iproduct!(bounds[1]..bounds[1] + bounds[3], bounds[0]..bounds[0] + bounds[2])
            .map(|(y, x)| self.image.pixels[y * self.image.width + x])
    }
}

impl From<&errsurf::Drawing> for RenderedFigure {
    fn from(drawing: &errsurf::Drawing) -> Self {
        let (image, json) =
            (RasterImage::decode(&drawing.bytes(errsurf::Format::Png)), drawing.json());
        Self { image, panel: json["panels"][0].clone(), json }
    }
}
