//! The buffers that every stage binds.

use wgpu::BufferBindingType;

/// The buffers, in the order of their bindings in `shaders/common.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Job,
    Shape,
    Codes,
    Labels,
    Facts,
    Measures,
    Tables,
    Rows,
    Totals,
    Entries,
}

impl Slot {
    pub const ALL: [Slot; 10] = {
        use Slot::*;
        [Job, Shape, Codes, Labels, Facts, Measures, Tables, Rows, Totals, Entries]
    };

    pub fn binding_type(self) -> BufferBindingType {
        match self {
            Slot::Job | Slot::Shape => BufferBindingType::Uniform,
            _ => BufferBindingType::Storage { read_only: !matches!(self, Slot::Tables | Slot::Rows | Slot::Totals) },
        }
    }
}

/// The bindings of every stage.
pub fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let entries = Slot::ALL.map(|slot| wgpu::BindGroupLayoutEntry {
        binding: slot as u32,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: slot.binding_type(),
            has_dynamic_offset: slot == Slot::Job,
            min_binding_size: None,
        },
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
