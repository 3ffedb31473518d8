#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 32) in;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Arguments { Words y; uint count; uint key; };

void main() {
    if (gl_GlobalInvocationID.x < count) y.at[gl_GlobalInvocationID.x] += key;
}
